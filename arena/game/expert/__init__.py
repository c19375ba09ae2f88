"""The judgement behind `builtin:expert` and `arena review`: two small networks from self-play."""
