[(line_comment) (block_comment)] @comment
(attribute_item) @attached
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(impl_item type: (_) @name) @class
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(mod_item name: (_) @name) @class
(field_declaration name: (_) @name) @binding
(enum_variant name: (_) @name) @binding
(const_item name: (_) @name) @binding
(static_item name: (_) @name) @binding
(type_item name: (_) @name) @binding
(associated_type name: (_) @name) @binding
