[(comment) (hash_bang_line)] @comment
(decorator) @attached
[(import_statement) (export_statement source: (_)) (export_statement (export_clause))] @import
(variable_declarator
  value: [(call_expression function: (identifier) @_call)
          (member_expression object: (call_expression function: (identifier) @_call))]
  (#eq? @_call "require")) @import
(expression_statement (call_expression function: (identifier) @_call (#eq? @_call "require"))) @import

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @key) @function
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(variable_declarator name: (identifier) @name
  value: (call_expression arguments: (arguments . [(arrow_function body: (_) @body)
                                                   (function_expression body: (_) @body)]))) @function
(variable_declarator name: (identifier) @name value: [(class body: (_) @body) (object) @body]) @class
(variable_declarator name: (identifier) @name) @binding
(variable_declarator
  name: [(object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
         (array_pattern (identifier) @name)]) @binding

(export_statement "default" @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(export_statement "default" @name
  value: [(object) @body (class body: (_) @body) (call_expression arguments: (arguments . (object) @body))]) @class
(export_statement "default" @name value: (_)) @binding
(expression_statement (assignment_expression left: [(identifier) (member_expression)] @name
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @function
(expression_statement (assignment_expression left: [(identifier) (member_expression)] @name
  right: (object) @body)) @class
(expression_statement (assignment_expression left: [(identifier) (member_expression)] @name)) @binding
(pair key: (_) @key value: (object) @body) @class
(pair key: (_) @key) @binding
(object (shorthand_property_identifier) @name @binding)

; Suites and tests go by their titles; routes, listeners and the like by the call and its first argument.
(expression_statement (call_expression function: (_) @_call
  arguments: (arguments . (_) @key [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#match? @_call "^(test\\.)?[fx]?(describe|context|suite)\\b"))) @class
(expression_statement (call_expression function: (_) @_call
  arguments: (arguments . [(string) (template_string)] @key
    [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#match? @_call "^[fx]?(it|test|specify)\\b") (#not-match? @_call "^test\\.describe"))) @function
(expression_statement (call_expression
  function: [(identifier) (member_expression object: (identifier))] @label
  arguments: (arguments . (string) @key [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#not-match? @label "^(test\\.)?[fx]?(describe|context|suite)\\b"))) @function
(expression_statement (call_expression function: (_) @name
  (#match? @name "^(test\\.)?(before|after)(Each|All)?$"))) @function

; Neither a function that wraps a whole script nor a condition hides definitions.
(call_expression function: (parenthesized_expression
  [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))
(if_statement consequence: (statement_block) @body)
(else_clause (statement_block) @body)
[(statement_block) (for_statement) (object) (array) (class_static_block)] @opaque
