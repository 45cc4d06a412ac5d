comment on view stored_{family} is '{stamp}';
