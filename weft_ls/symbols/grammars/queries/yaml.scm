(comment) @comment
(document) @document
(block_mapping_pair key: (_) @key value: (block_node [(block_mapping) (block_sequence)])) @class
(block_mapping_pair key: (_) @key) @binding
(block_sequence_item (block_node (block_mapping
  (block_mapping_pair key: (_) @_key value: (flow_node) @key (#match? @_key "^(name|id)$"))))) @class
(block_sequence_item) @opaque
