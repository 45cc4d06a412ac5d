select
    (select count(*) from raw_pipeline where kind = 'gap') as reported_gaps,
    (select count(*) from unparsed) as unparsed,
    (select count(*) from unreadable_dags) as unreadable_dags;
