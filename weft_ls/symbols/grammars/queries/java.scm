[(line_comment) (block_comment)] @comment
(import_declaration) @import
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @binding
(field_declaration (variable_declarator name: (_) @name)) @binding
(constant_declaration (variable_declarator name: (_) @name)) @binding
(enum_constant name: (_) @name) @binding
(block) @opaque
