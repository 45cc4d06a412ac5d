set variable alive_since = $before;
