-- One row per stretch in which a queued job did not run, by what its own records show.
create or replace view job_states as
with stretches as (
    select *, if(is_ruled, '<none>', acct_group) as negotiated_group
    from as_settings_have('derived_waits')
)

from with_counted_until('stretches');

-- One row per stretch that a queued job spent not running, for one cause.
create or replace view waits as from waits_among('job_states', the_beginning(), the_end());
