update closed_bills set voided_at = $voided_at where number = $number;
