select name
from (
    select unnest([owner, nullif(nullif(file_owner, 'root'), 'condor'), noted(notes, 'Owner')])
        as name
    from (
        select distinct owner, file_owner,
            if(code = 0, concat_ws(' ', log_notes, user_notes), null) as notes
        from trusted_jobs
    )
    union
    select owner from stored_history
    union
    select regexp_extract(submitter, '([^.@]*)@[^@]*$', 1)
    from (select distinct submitter from stored_negotiator where kind in ('match', 'rejection'))
)
where name is not null;
