select owner as name from derived_jobs where owner is not null
union
select regexp_extract(submitter, '([^.@]*)@[^@]*$', 1)
from (select distinct submitter from derived_requests);
