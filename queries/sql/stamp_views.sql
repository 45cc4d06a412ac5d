-- The fingerprint is our own hex digits; a comment cannot be a parameter.
comment on view events is '{fingerprint}';
