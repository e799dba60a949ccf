(comment) @comment
(preproc_include) @import
(function_definition
  declarator: (function_declarator declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @scope . (_) @name .))
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$")) @function
(function_definition declarator: (_) @declarator) @function
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name) @binding
(type_definition type: (_ body: (_) @body) declarator: (_) @declarator) @class
(type_definition declarator: (_) @declarator) @binding
([(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))
  (enum_specifier name: (_) @name body: (_))] @class)
(declaration declarator: (_) @declarator) @binding
(field_declaration declarator: (_) @declarator) @binding
(enumerator name: (_) @name) @binding
(compound_statement) @opaque
