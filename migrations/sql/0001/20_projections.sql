-- Everything in this file is disposable: a rebuild makes it again from the log.

-- The present. A null body is something that was undone.
CREATE TABLE entities (
    campaign text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    in_play boolean NOT NULL,
    -- The first and the last action to bear on it.
    first integer NOT NULL,
    last integer NOT NULL,
    body bytea,
    PRIMARY KEY (campaign, key)
) WITH (fillfactor = 70);

CREATE INDEX entities_in_play ON entities (campaign) WHERE in_play;

-- Where in a correction the events of each revised action are.
CREATE TABLE revisions (
    campaign text COLLATE "C" NOT NULL,
    action integer NOT NULL,
    correction integer NOT NULL,
    first integer NOT NULL,
    last integer NOT NULL,
    PRIMARY KEY (campaign, action, correction)
);

-- Each entity at the end of every block of 32 actions that changed it: as it was seen then, and
-- as it is now ruled.
CREATE TABLE snapshots (
    campaign text COLLATE "C" NOT NULL,
    ruled boolean NOT NULL,
    key text COLLATE "C" NOT NULL,
    block integer NOT NULL,
    body bytea,
    PRIMARY KEY (campaign, ruled, key, block)
);

-- Which actions of a block are filed under a term, one bit each. A block is filed when it fills,
-- which keeps the index off the play path; until then its actions' own terms are read.
CREATE TABLE postings (
    campaign text COLLATE "C" NOT NULL,
    term text COLLATE "C" NOT NULL,
    block integer NOT NULL,
    bits bigint NOT NULL,
    PRIMARY KEY (campaign, term, block)
);
