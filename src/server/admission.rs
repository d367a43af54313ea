//! Who may enter the world now.
