-- Outside the log, and hashed: neither an export nor a stolen dump lets anyone in.
CREATE TABLE tokens (
    campaign text COLLATE "C" NOT NULL REFERENCES campaigns,
    digest bytea NOT NULL,
    member text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (campaign, digest)
);
