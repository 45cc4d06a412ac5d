select coalesce(max(part) + 1, 0) as parts from waiters;
