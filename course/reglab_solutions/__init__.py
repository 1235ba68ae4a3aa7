"""The reference answers, one module a topic. Students never receive this package."""
