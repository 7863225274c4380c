-- Outside the log, and hashed: neither an export nor a stolen dump lets anyone in.
CREATE TABLE tokens (
    campaign text COLLATE "C" NOT NULL REFERENCES campaigns,
    digest bytea NOT NULL,
    member text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (campaign, digest)
);

-- Each can be traded for one token. A member has at most two: one that a GM or the admin made,
-- and one that they made themselves, for another device.
CREATE TABLE invitations (
    campaign text COLLATE "C" NOT NULL REFERENCES campaigns,
    digest bytea NOT NULL,
    member text NOT NULL,
    -- Whoever made a link has seen it, so it must not outlast their own access.
    issuer text NOT NULL,
    expires timestamptz NOT NULL,
    PRIMARY KEY (campaign, digest)
);
