(field_definition property: (_) @key value: (arrow_function body: (_) @body)) @function
(field_definition property: (_) @key) @binding
