-- A campaign's Discord channel. Outside the log, because whoever has the URL can post there.
CREATE TABLE webhooks (
    campaign text COLLATE "C" PRIMARY KEY REFERENCES campaigns,
    url text NOT NULL,
    -- The last action that was posted or passed over.
    delivered integer NOT NULL,
    -- Null until the channel has had its first message.
    delivered_at timestamptz,
    -- The version in the last checkpoint that was posted, and when the next is due by the clock.
    checkpointed integer NOT NULL DEFAULT 0,
    checkpoint_after timestamptz NOT NULL DEFAULT now(),
    -- Whoever is posting holds the lease. Nobody may take it before `not_before`, which is the end
    -- of the lease while it is held, and the end of any pause once it is given back.
    lease uuid,
    not_before timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    stopped boolean NOT NULL DEFAULT false,
    problem text
) WITH (fillfactor = 50);
