-- The sample campaigns of `serve --demo`, so that each is played only once.
CREATE TABLE demos (
    campaign text COLLATE "C" PRIMARY KEY REFERENCES campaigns,
    ruleset text NOT NULL UNIQUE
);
