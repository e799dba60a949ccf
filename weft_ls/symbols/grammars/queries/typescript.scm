(import_alias) @import
(function_signature name: (_) @name) @function
(method_signature name: (_) @key) @function
(abstract_method_signature name: (_) @key) @function
(public_field_definition name: (_) @key value: (arrow_function body: (_) @body)) @function
(public_field_definition name: (_) @key) @binding
(interface_body (property_signature name: (_) @key) @binding)
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(enum_body name: (_) @key @binding)
(enum_assignment name: (_) @key) @binding
(type_alias_declaration name: (_) @name value: (object_type) @body) @class
(type_alias_declaration value: (object_type (property_signature name: (_) @key) @binding))
(type_alias_declaration name: (_) @name) @binding
(internal_module name: (_) @name body: (_) @body) @class
(module name: (_) @key body: (_) @body) @class
(ambient_declaration "global" @name (statement_block) @body) @class
(variable_declarator name: (identifier) @name
  value: [(as_expression . (object) @body) (satisfies_expression . (object) @body)]) @class
