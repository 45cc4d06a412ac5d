select
    (select count(*) from gaps) as gaps,
    (select count(*) from unparsed) as unparsed,
    (select count(*) from unreadable_dags) as unreadable_dags;
