-- A NULL pool or schedd stands for any.
delete from raw_jobs as stored using forgotten
where stored.file_id = forgotten.file_id
    and stored.pool = coalesce(forgotten.pool, stored.pool)
    and stored.schedd = coalesce(forgotten.schedd, stored.schedd);

delete from raw_dagman as stored using forgotten
where stored.file_id = forgotten.file_id
    and stored.pool = coalesce(forgotten.pool, stored.pool)
    and stored.schedd = coalesce(forgotten.schedd, stored.schedd);

delete from raw_history as stored using forgotten
where stored.file_id = forgotten.file_id
    and stored.pool = coalesce(forgotten.pool, stored.pool)
    and stored.schedd = coalesce(forgotten.schedd, stored.schedd);

delete from raw_negotiator as stored using forgotten
where stored.file_id = forgotten.file_id and stored.pool = coalesce(forgotten.pool, stored.pool);

delete from raw_pipeline as stored using forgotten
where stored.file_id = forgotten.file_id
    and stored.pool = coalesce(forgotten.pool, stored.pool)
    and stored.schedd = coalesce(forgotten.schedd, stored.schedd);
