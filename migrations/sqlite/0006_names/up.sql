-- A hash of how each character's name looks. The server adds the missing rows when it starts.
CREATE TABLE name_looks (
    character_id INTEGER PRIMARY KEY,
    look BIGINT NOT NULL,
    -- 0 for a new name. A name that was there before its row may share its look, and has its id here.
    twin BIGINT NOT NULL,
    UNIQUE (look, twin),
    FOREIGN KEY (character_id) REFERENCES characters (character_id) ON DELETE CASCADE
);

-- Which version of Unicode, and of the server's rules, made the looks.
INSERT INTO counters (name, value) VALUES ('look_edition', 0);
