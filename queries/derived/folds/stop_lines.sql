select rowid, reason, reason_code, reason_subcode, text from due_lines where kind = 'job_stopped';
