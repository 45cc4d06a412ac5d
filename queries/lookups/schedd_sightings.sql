-- One row per name and address that the jobs under each schedd's name give for their schedd.
select distinct pool, schedd, own_schedd, submit_host, by_admin_logs is not false as is_admins
from derived_jobs;
