select id_number, pool, schedd, cluster_id, proc_id from due_jobs order by id_number;
