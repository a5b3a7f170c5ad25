"""SOUL.md, the personas and the skills as one immutable snapshot, which follows their files."""
