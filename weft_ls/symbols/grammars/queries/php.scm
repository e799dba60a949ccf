(comment) @comment
[(php_tag) (namespace_use_declaration)] @import
(expression_statement
  [(require_expression) (require_once_expression) (include_expression) (include_once_expression)]) @import
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(enum_case name: (_) @name) @binding
(const_declaration (const_element . (name) @name)) @binding
(property_declaration (property_element name: (_) @name)) @binding
(expression_statement (assignment_expression left: (variable_name) @name)) @binding
(expression_statement (function_call_expression function: (name) @_call
  arguments: (arguments . (argument [(string) (encapsed_string)] @key))
  (#match? @_call "^(it|test|define)$"))) @function
(anonymous_function) @opaque
