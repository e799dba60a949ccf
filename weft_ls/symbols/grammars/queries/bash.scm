(comment) @comment
(command name: (_) @_command (#match? @_command "^(source|\\.)$")) @import
(function_definition name: (_) @key) @function
(variable_assignment name: (variable_name) @name) @binding
[(command) (for_statement) (while_statement) (case_statement)] @opaque
