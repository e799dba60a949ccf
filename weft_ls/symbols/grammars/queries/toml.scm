(comment) @comment
(table . [(bare_key) (quoted_key) (dotted_key)] @keys) @class
(table_array_element . [(bare_key) (quoted_key) (dotted_key)] @scope
  (pair (bare_key) @_key (string) @key (#eq? @_key "name"))) @class
(table_array_element . [(bare_key) (quoted_key) (dotted_key)] @keys) @class
(pair . (_) @keys) @binding
