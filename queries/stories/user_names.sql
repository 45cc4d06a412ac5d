select owner as name from jobs where owner is not null
union
select regexp_extract(submitter, '([^.@]*)@[^@]*$', 1)
from stored_negotiator where kind in ('match', 'rejection');
