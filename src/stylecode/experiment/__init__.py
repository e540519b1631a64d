"""The style experiment: rubric, profiler, coder methods and model client.

The paper publishes neither its prompts nor its rubric's text. All of that here is our own
reconstruction from its description.
"""
