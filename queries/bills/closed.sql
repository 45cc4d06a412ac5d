select bill from closed_bills order by number;
