// No decision here needs more than three tokens, so parsing takes linear time. Binary operators are
// read as a flat list, which TreeBuilder.cpp groups by precedence: a chain of any length then needs
// no stack.
parser grammar LutParser;

options { tokenVocab = LutLexer; }

file : item* EOF ;

item : importItem | constant | function | declaration | implementation ;
importItem : 'import' STRING ';' ;
constant : 'pub'? 'const' name (':' type)? '=' expression ';' ;
function
  : ('pub' | 'lut')? 'fn' name '(' (parameter (',' parameter)* ','?)? ')' ('->' type)? block ;
parameter : binding (':' 'public'? type)? ;
declaration
  : DERIVE* 'pub'?
    ( TYPE IDENTIFIER '=' type ';'
    | STRUCT IDENTIFIER '{' (field (',' field)* ','?)? '}'
    | ENUM IDENTIFIER '{' (name (',' name)* ','?)? '}'
    )
  ;
field : 'pub'? name ':' type ;
implementation : IMPL IDENTIFIER '{' (constant | function)* '}' ;

name : IDENTIFIER | 'fix' | 'import' | 'int' | 'lasting' | 'lut' | 'public' | 'ufix' ;
binding
  : ('mut' | '&')? name
  | '_'
  | '&'? '(' binding (',' binding)* ','? ')'
  | '[' binding (',' binding)* ','? ']'
  | name FIELDS_OPEN (fieldBinding (',' fieldBinding)* ','?)? '}'
  ;
fieldBinding : 'mut'? name | name ':' binding | '..' ;

type
  : IDENTIFIER                                              # namedType
  | ('int' | 'fix' | 'ufix') '<' bound ',' bound ','? close # numberType
  | '[' type ';' expression ']'                             # arrayType
  | '(' type (',' type)* ','? ')'                           # tupleType
  | 'lasting' type                                          # lastingType
  | '&' type                                                # referenceType
  ;
close : '>' | JOINED_GREATER ;
// An expression without the operators that would end a type argument or a pattern.
bound : operand (arithmeticOperator operand)* ;

// A statement that ends in a block needs no ';', so several may come between two of them.
block : '{' statements (';' statements)* '}' ;
statements : (control | loop)* (let | simple)? ;
let : 'let' binding (':' type)? '=' expression ;
loop : (LABEL ':')? 'for' binding 'in' expression (('..' | '..=') expression)? block ;
// As in Rust, `if`, `match` or a block at the start of a statement is the whole statement.
simple : exit | leadingOperand (binaryOperator operand)* (assignOperator expression)? ;
leadingOperand : (prefix+ (atom | control) | atom) suffix* ('as' type)* ;
assignOperator : '=' | COMPOUND_ASSIGN | JOINED_GREATER JOINED_GREATER '=' ;

exit : 'return' expression? | ('break' | 'continue') LABEL? ;

control : block | conditional | selection ;
conditional : 'if' expression block ('else' 'if' expression block)* ('else' block)? ;
// Tokens.cpp supplies the comma after the last arm.
selection : 'match' expression '{' arm* '}' ;
arm : pattern ('|' pattern)* ('if' expression)? '=>' (control ','? | simple ',') ;
pattern : '_' | bound patternEnd? | patternEnd ;
patternEnd : '..' bound? | '..=' bound ;

expression : exit | operand (binaryOperator operand)* ;
operand : prefix* (atom | control) suffix* ('as' type)* ;
prefix : '-' | '!' | '~' | '&' | '*' ;
suffix : '.' (NUMBER | name call?) | '[' (expression sliceEnd? | sliceEnd) ']' ;
sliceEnd : '..' expression? | '..=' expression ;
arithmeticOperator : '*' | '/' | '%' | '+' | '-' | '<<' ;
binaryOperator
  : arithmeticOperator | JOINED_GREATER '>' | '&' | '^' | '|'
  | '==' | '!=' | '<' | '<=' | '>' | JOINED_GREATER '=' | '&&' | '||'
  ;

atom
  : (NUMBER | STRING | 'true' | 'false')                                   # literal
  | name ('::' name)? call?                                                # nameOrCall
  | name FIELDS_OPEN (fieldValue (',' fieldValue)* ','?)? '}'              # construction
  | '(' (element (',' element)* ','?)? ')'                                 # parenthesized
  | '[' (loop | expression (';' expression | (',' expression)* ','?))? ']' # array
  ;
call : ('!' | '::'? TYPE_OPEN type ','? close)? '(' (expression (',' expression)* ','?)? ')' ;
fieldValue : name (':' expression)? | '..' expression ;
// Only a pattern may hold '_', but the parser cannot yet know that it is in one.
element : '_' | expression sliceEnd? | sliceEnd ;
