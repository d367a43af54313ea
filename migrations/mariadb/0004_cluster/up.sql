-- In a cluster: the run of a node that has the character, or expects it.
ALTER TABLE characters ADD COLUMN IF NOT EXISTS node VARCHAR(100);
CREATE INDEX IF NOT EXISTS characters_by_node ON characters (node);

-- Between two nodes: the SHA-256 of the ticket, its expiry, and as JSON what else travels.
ALTER TABLE characters ADD COLUMN IF NOT EXISTS ticket_hash VARCHAR(64);
ALTER TABLE characters ADD COLUMN IF NOT EXISTS ticket_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN IF NOT EXISTS baggage TEXT;
