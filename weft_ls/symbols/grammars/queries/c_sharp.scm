[(comment) (documentation_comment) (preproc_region) (preproc_endregion)] @comment
(using_directive) @import
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(method_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(destructor_declaration name: (_) @name) @function
(operator_declaration "operator" @label operator: _ @key) @function
(conversion_operator_declaration "operator" @label type: (_) @key) @function
(indexer_declaration "this" @name) @function
(property_declaration name: (_) @name) @binding
(event_declaration name: (_) @name) @binding
(delegate_declaration name: (_) @name) @binding
(enum_member_declaration name: (_) @name) @binding
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @binding
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @binding
(block) @opaque
