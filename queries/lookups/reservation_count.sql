select count(*) as count from reservations;
