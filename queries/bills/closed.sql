select number, bill, voided_at from closed_bills order by number;
