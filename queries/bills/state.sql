-- What may keep the database from showing a period's usage.
select
    (select count(*) > 0 from derived_marks) as is_behind,
    -- `archive --resync` notes each file that it gives up, under the file's name.
    (
        select list(name order by name)
        from (
            select substr(key, len('given_up:') + 1) as name from checkpoints
            where starts_with(key, 'given_up:') and value in ('jobs', 'history')
        )
        anti join archive_files using (name)
        where regexp_extract(name, 'date=([^/]+)', 1)::date
            between $since::date and ($until - interval 1 second)::date
    ) as given_up;
