(document [(minus_metadata) (plus_metadata)] @section)
(section (atx_heading . (_) @level heading_content: (_) @name) @section)
(section (setext_heading heading_content: (_) @name [(setext_h1_underline) (setext_h2_underline)] @level) @section)
