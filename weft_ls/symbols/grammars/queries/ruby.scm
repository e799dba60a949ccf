(comment) @comment
(call !receiver method: (_) @_call (#match? @_call "^(require|require_relative)$")) @import
(body_statement (identifier) @import (#match? @import "^(private|protected|public)$"))
(call !receiver method: (_) @_call block: (_) (#eq? @_call "sig")) @attached
(method name: (_) @key) @function
(singleton_method name: (_) @key) @function
(class name: (_) @name) @class
(module name: (_) @name) @class
(call method: (_) @_call arguments: (argument_list . (_) @key) block: (_) @body
  (#match? @_call "^(describe|context|feature|namespace|shared_examples)$")) @class
(call method: (_) @_call arguments: (argument_list . (string) @key) block: (_ body: (_) @body)
  (#match? @_call "^(it|specify|scenario|test)$")) @function
(call method: (_) @label arguments: (argument_list . [(string) (simple_symbol)] @key) block: (_)
  (#not-match? @label "^(describe|context|feature|namespace|shared_examples)$")) @function
(call !receiver method: (_) @label arguments: (argument_list . [(string) (simple_symbol)] @key)
  (#match? @label "^(gem|attr_[a-z]+|has_many|has_one|belongs_to|validates|scope)$")) @binding
((assignment left: (_) @name) @binding . (heredoc_body) @end)
(assignment left: [(constant) (identifier) (class_variable) (instance_variable) (global_variable)] @name) @binding
[(do_block) (block)] @opaque
