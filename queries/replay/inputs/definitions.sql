select digest, ad, lacks, withheld from replay_census where kind = 'ad_defined';
