(comment) @comment
(import_declaration) @import
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @scope)) name: (_) @name) @function
(type_spec name: (_) @name type: [(struct_type) (interface_type)] @body) @class
(type_spec name: (_) @name) @binding
(type_alias name: (_) @name) @binding
(field_declaration (field_identifier) @name) @binding
(method_elem name: (_) @name) @function
(const_spec (identifier) @name) @binding
(var_spec (identifier) @name) @binding
