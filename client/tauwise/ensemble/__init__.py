"""The default model: linear heads on several feature maps, and a forest, averaged."""
