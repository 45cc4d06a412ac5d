select distinct dag as name from derived_log_spans where dag is not null;
