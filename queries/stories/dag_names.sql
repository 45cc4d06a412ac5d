select dag as name from raw_dagman union select dag from raw_jobs where dag is not null;
