-- The fingerprint is our own hex digits; a comment cannot be a parameter.
comment on {what} is '{fingerprint}';
