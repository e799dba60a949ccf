[(comment) (hash_bang_line)] @comment
(assignment_statement (expression_list . (function_call name: (identifier) @_call) .)
  (#eq? @_call "require")) @import
(function_declaration name: (_) @name) @function
(assignment_statement (variable_list . (_) @name .)
  (expression_list . (function_definition body: (_) @body) .)) @function
(assignment_statement (variable_list . (_) @name .) (expression_list . (table_constructor) @body .)) @class
(assignment_statement (variable_list (_) @name)) @binding
(variable_declaration (variable_list (identifier) @name)) @binding
(return_statement (expression_list . (table_constructor) @body .))
(field name: (_) @key value: (table_constructor) @body) @class
(field name: (_) @key) @binding
(function_call name: (identifier) @_call arguments: (arguments . (string) @key (function_definition) @body)
  (#match? @_call "^(describe|context)$")) @class
(function_call name: (identifier) @_call arguments: (arguments . (string) @key (function_definition))
  (#match? @_call "^(it|test)$")) @function
[(function_definition) (table_constructor) (for_statement) (while_statement)] @opaque
