-- Every cluster that any evidence may give to this user.
create temp table story_clusters as
select cluster_id from stored_jobs
where $name in (owner, file_owner) or $name in log_notes or $name in user_notes
union
select cluster_id from stored_history where owner = $name
union
select cluster_id from stored_negotiator where $name in submitter;
