-- From this version on, a writer must mark the derived rows that its events outdate. The derived
-- tables themselves are a cache, which is made apart from the migrations. These worked the same
-- figures out in every query.
drop view if exists trusted_jobs;
drop view if exists scoped_jobs;
drop view if exists scoped_history;
drop view if exists scoped_configurations;
drop view if exists job_history;
drop view if exists job_facts;
drop view if exists job_attributions;
drop view if exists logged_runs;
drop macro table if exists cycle_lines_in;
drop macro table if exists turns_among;
drop macro table if exists cycle_spans_between;
drop macro table if exists cycles_between;
drop macro table if exists dagman_events_between;
drop macro table if exists group_configurations_between;
drop macro table if exists group_cycles_in;
drop macro table if exists group_cycles_between;
drop macro table if exists group_evidence_in;
drop macro table if exists job_events_between;
drop macro table if exists misdated_among;
drop macro table if exists negotiator_copies_between;
drop macro table if exists negotiator_events_between;
drop macro table if exists request_outcomes_between;
drop macro table if exists rotations_between;
drop macro table if exists script_runs_between;
drop macro table if exists starvation_in;
drop macro if exists job_key;
drop macro if exists names_all_groups;
drop macro if exists epoch_or;
