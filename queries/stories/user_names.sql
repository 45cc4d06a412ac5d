-- With `few`, DuckDB takes each name apart once, and not in each of millions of lines.
with submitters as (select distinct submitter, acct_group from derived_requests)

from (
    select owner as name from derived_jobs
    union
    select login_in(submitter, acct_group) from few('submitters')
)
where name is not null;
