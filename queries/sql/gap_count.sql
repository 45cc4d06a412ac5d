select count(*) as count from gaps;
