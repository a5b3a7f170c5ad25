"""Full-text search over notes and past chats."""
