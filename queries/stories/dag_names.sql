select dag as name from stored_dagman union select dag from stored_jobs where dag is not null;
